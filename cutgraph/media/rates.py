"""The frame rates that players and editing programs expect."""

from fractions import Fraction

STANDARD_RATES = [Fraction(rate) for rate in ("24000/1001", "24", "25", "30000/1001", "30", "50", "60000/1001", "60")]


def standard_rate(fps: float) -> Fraction:
    """The standard rate nearest to a measured one."""
    return min(STANDARD_RATES, key=lambda rate: abs(rate - fps))
