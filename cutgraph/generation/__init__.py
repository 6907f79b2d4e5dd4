"""Clients that generate clips with DashScope Wan and Ark Seedance."""
