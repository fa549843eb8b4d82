"""Models without classes, against which the classes are judged."""
