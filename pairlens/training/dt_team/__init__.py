"""How the models of DT_Team's paper are fitted."""
