# What `cmake --install` and CPack deliver.
include(CMakePackageConfigHelpers)

file(RELATIVE_PATH bin_to_lib ${CMAKE_INSTALL_FULL_BINDIR} ${CMAKE_INSTALL_FULL_LIBDIR})
find_libraries_in(ndcl_cli ${bin_to_lib})
install(TARGETS ndcl_cli)
install(TARGETS ndcl ndcl_core ndcl_headers EXPORT ndcl_targets)
install(TARGETS ndcl_worker DESTINATION ${NDCL_SHARED_DIR}/ndcl-sandbox)
# Those three serve only the Python module.
install(DIRECTORY include/ndcl TYPE INCLUDE
        REGEX "/(array/borrowing|engines/truncated|ops/measure/parts)\\.hpp$" EXCLUDE)
if(NOT CMAKE_CROSSCOMPILING)
  add_custom_command(
    TARGET ndcl_cli POST_BUILD
    COMMAND ndcl_cli manual > ndcl.1
    COMMAND ndcl_cli manual --completion > ndcl.bash)
  install(FILES ${PROJECT_BINARY_DIR}/ndcl.1 DESTINATION ${CMAKE_INSTALL_MANDIR}/man1)
  install(FILES ${PROJECT_BINARY_DIR}/ndcl.bash RENAME ndcl
          DESTINATION ${CMAKE_INSTALL_DATADIR}/bash-completion/completions)
endif()
install(FILES README.md CHANGELOG.md LICENSE TYPE DOC)
# The manual links to the examples, and its guides run on the data.
install(DIRECTORY docs examples data TYPE DOC REGEX "data/v[0-9]|__pycache__" EXCLUDE)

set(config_folder ${CMAKE_INSTALL_LIBDIR}/cmake/ndcl)
install(EXPORT ndcl_targets NAMESPACE ndcl:: FILE ndcl-targets.cmake DESTINATION ${config_folder})
write_basic_package_version_file(ndcl-config-version.cmake COMPATIBILITY AnyNewerVersion)
install(FILES cmake/ndcl-config.cmake ${PROJECT_BINARY_DIR}/ndcl-config-version.cmake
        DESTINATION ${config_folder})

# Relative to the .pc file, so that the prefix can be chosen when installing.
file(RELATIVE_PATH pc_to_include ${CMAKE_INSTALL_FULL_LIBDIR}/pkgconfig
     ${CMAKE_INSTALL_FULL_INCLUDEDIR})
configure_file(cmake/ndcl.pc.in ndcl.pc @ONLY)
install(FILES ${PROJECT_BINARY_DIR}/ndcl.pc DESTINATION ${CMAKE_INSTALL_LIBDIR}/pkgconfig)

if(PROJECT_IS_TOP_LEVEL)
  set(CPACK_GENERATOR DEB)
  set(CPACK_PACKAGE_CONTACT "The ndcl project")
  set(CPACK_STRIP_FILES ON)
  set(CPACK_DEBIAN_FILE_NAME DEB-DEFAULT)
  set(CPACK_DEBIAN_PACKAGE_SECTION science)
  set(CPACK_DEBIAN_PACKAGE_SHLIBDEPS ON)
  set(CPACK_DEBIAN_PACKAGE_DEPENDS "ocl-icd-opencl-dev | opencl-dev, opencl-clhpp-headers")
  set(CPACK_DEBIAN_PACKAGE_RECOMMENDS "pocl-opencl-icd | opencl-icd")
  set(CPACK_DEBIAN_PACKAGE_SUGGESTS oclgrind)
  include(CPack)
endif()
