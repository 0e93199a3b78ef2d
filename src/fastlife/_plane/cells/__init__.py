"""Cells on the plane, in the forms that engines and files exchange, and windows on them."""
