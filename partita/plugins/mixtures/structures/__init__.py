"""Built-in structures: how the classes are distributed over respondents."""
