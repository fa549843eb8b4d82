"""The categorical columns of a mixture: nominal, ordinal, or joined into dependent sets."""
