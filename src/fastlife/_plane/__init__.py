"""The unbounded plane: `Universe`, the engines that step it, and the forms that its cells take."""
