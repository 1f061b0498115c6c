"""The suite `applications`: private instances of real databases."""
