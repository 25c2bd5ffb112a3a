"""The posterior distribution, and the Beta numerics behind it and `imbstats.balanced`."""
