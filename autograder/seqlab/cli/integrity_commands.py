"""The commands that give staff evidence of whose work a hand-in is."""
