"""How the networks of FBK's paper are fitted."""
