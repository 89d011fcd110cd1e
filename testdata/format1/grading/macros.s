.eqv ONE 1
