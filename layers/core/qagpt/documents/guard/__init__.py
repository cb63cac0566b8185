"""The guard on patches: reading test code, to compare it before and after."""
