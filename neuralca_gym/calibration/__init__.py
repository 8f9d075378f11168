"""Fitting the network: to a physical prior, then to observed fires."""
