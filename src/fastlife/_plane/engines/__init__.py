"""Stepping the plane: the engines, behind one protocol, and the choice between them."""
