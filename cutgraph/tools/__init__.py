"""The Editor's four tools, and the scoring that stands behind them."""
