"""The cells behind a `Universe`, in each of their forms, and the choice between those."""
