# Debian's NumPy and pytest belong to the system's Python, which another may hide on the PATH.
find_program(Python3_EXECUTABLE python3 HINTS /usr/bin REQUIRED)

add_subdirectory(formats)
