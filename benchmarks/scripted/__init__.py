"""What the benchmarks on real web apps share: a scripted person, the episodes and the measurement."""
