"""Rules: their notation, their tables and grids, and what engines may know of them."""
