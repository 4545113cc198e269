# Makes the programs fit to be copied to other machines: stripped, and needing only glibc and libgcc_s.
# They share libgcc_s with the oracles that they load, so that an exception can pass between them.
file(REAL_PATH ${SECCOMP_LIBRARY} seccomp_file)
configure_file(${seccomp_file} lib/libseccomp.so.2 COPYONLY)
configure_file(cmake/notices.txt lib/notices.txt COPYONLY)

foreach(program warpgrade-device warpgrade-judge warpgrade-run warpgrade-warden)
  target_link_options(${program} PRIVATE -static-libstdc++ LINKER:--gc-sections,--as-needed)
  if(NOT WARPGRADE_SANITIZE)
    target_link_options(${program} PRIVATE -s)
  endif()
  set_target_properties(${program} PROPERTIES BUILD_WITH_INSTALL_RPATH ON INSTALL_RPATH "$ORIGIN/../lib")
endforeach()
