"""Maintains stdlib/releases from HTCondor's parameter table and from its binaries."""
