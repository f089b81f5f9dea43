"""FBK's system for SemEval-2016 Task 2 (Magnolini, Feltracco and Magnini 2016). Internal."""
