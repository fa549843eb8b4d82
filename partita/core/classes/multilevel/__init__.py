"""Classes of groups, such as schools, that differ in their mix of the respondents' classes."""
