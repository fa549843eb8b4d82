"""`partita ui`: forms made from the declared options, and pages made from documents."""
