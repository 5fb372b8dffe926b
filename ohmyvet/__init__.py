"""OhMyVet: model critics under a budget, with every quote checked by code."""
