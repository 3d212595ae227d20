# Writes OUTPUT, a source file that defines the kernel NAME, with the entry point ENTRY, from the files SPIRV and
# FATBIN. Either may be unset.
set(text "#include \"runtime/kernel.hpp\"\nnamespace zlane::kernels {\n")
foreach(image SPIRV FATBIN)
  set(${image}_span "{}")
  if(${image})
    file(READ ${${image}} bytes HEX)
    string(REGEX REPLACE "(..)" "0x\\1," bytes "${bytes}")
    string(APPEND text "alignas(16) static constexpr std::uint8_t ${NAME}_${image}[] = {${bytes}};\n")
    set(${image}_span ${NAME}_${image})
  endif()
endforeach()
string(APPEND text "extern const detail::Kernel ${NAME}{\"${NAME}\", \"${ENTRY}\", ${SPIRV_span}, ${FATBIN_span}};\n}\n")
file(WRITE ${OUTPUT} "${text}")
