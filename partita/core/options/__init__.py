"""Options, declared once. Nothing here imports a heavy library, since the help reads it."""
