"""A module for each syntax that we read or write."""
