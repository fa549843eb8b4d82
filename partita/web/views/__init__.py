"""The pages, a blueprint to a file. Each imports heavy libraries only when it is asked for."""
