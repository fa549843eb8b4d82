"""The Python interface: functions that store their runs, and estimators that do not."""
