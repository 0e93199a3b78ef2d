"""Still lifes, oscillators and spaceships: telling them apart, naming and counting them."""
