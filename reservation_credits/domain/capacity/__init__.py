"""Where and when things fit. No I/O: everything here works on immutable snapshots."""
