"""Which metabolites affect an outcome, and through which microbes."""
