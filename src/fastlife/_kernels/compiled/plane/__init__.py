"""Compiled stepping of the plane: tiles and HashLife."""
