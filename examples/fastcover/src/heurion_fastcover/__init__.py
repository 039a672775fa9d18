"""A prior for k-dDSP from a small graph network, for the paper's rival BRKGA+FC."""
