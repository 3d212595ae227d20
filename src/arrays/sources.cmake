set(arrays_sources)
