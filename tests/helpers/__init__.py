"""What tests share, other than the reference."""
