"""What any package may need and none owns: types, messages, the machine and files."""
