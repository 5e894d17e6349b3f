# The engine's targets and their folders. A folder may include only itself and the folders before it, and
# only app may use the last target. tests/CheckIncludes.cmake holds the sources to that.
set(engineTargets base model compute io native)
set(baseFolders base)
set(modelFolders gpu program run)
set(computeFolders workloads simulator ptx analysis sweeps)
set(ioFolders reports files lessons)
set(nativeFolders cuda recorder process)
# Other systems build the engine without these.
set(linuxOnlyFolders "(ptx|cuda|recorder|process/(source|measured|sandbox))")
