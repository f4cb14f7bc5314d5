"""From sources to runners: compilers, Make, and the size of the code."""
