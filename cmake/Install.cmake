# What is installed, and the .deb. The program finds lib/ringside from its own place, so the prefix
# can be moved.

install(TARGETS ringside DESTINATION bin)
install(TARGETS ringside-broker DESTINATION lib/ringside) # inject/ adds the layer and the shim.
install(FILES assets/ringside.1 DESTINATION share/man/man1)
install(FILES assets/ringside.service DESTINATION lib/systemd/system)
install(FILES assets/grafana-dashboard.json assets/prometheus-alerts.yml assets/daemonset.yaml
    assets/ringside.conf DESTINATION share/ringside)
install(FILES assets/completion.bash DESTINATION share/bash-completion/completions RENAME ringside)
install(FILES assets/completion.zsh DESTINATION share/zsh/vendor-completions RENAME _ringside)
install(FILES LICENSE DESTINATION share/doc/ringside RENAME copyright)
install(FILES README.md DESTINATION share/doc/ringside)
install(DIRECTORY docs DESTINATION share/doc/ringside)

set(CPACK_GENERATOR DEB)
set(CPACK_STRIP_FILES ON)
set(CPACK_PACKAGE_CONTACT "The ringside project")
set(CPACK_PACKAGE_DESCRIPTION_SUMMARY "live performance HUD that says why a frame was slow")
set(CPACK_PACKAGE_DESCRIPTION
    "Frames, CPUs, virtual machines, containers and GPU engines on one time axis.")
set(CPACK_DEBIAN_FILE_NAME DEB-DEFAULT)
set(CPACK_DEBIAN_PACKAGE_SECTION utils)
set(CPACK_DEBIAN_PACKAGE_SHLIBDEPS ON)
if(RINGSIDE_HUD)
    install(FILES assets/ringside.desktop DESTINATION share/applications)
    install(DIRECTORY assets/bindings DESTINATION share/ringside USE_SOURCE_PERMISSIONS)
    # These are loaded or read at run time, so no scan finds them.
    set(CPACK_DEBIAN_PACKAGE_DEPENDS "fonts-jetbrains-mono, libpfm4")
    set(CPACK_DEBIAN_PACKAGE_RECOMMENDS "fonts-dejavu-core, fonts-wqy-microhei, libdrm-common, pci.ids")
else()
    install(FILES inject/ringside.h DESTINATION include)
    set(CPACK_PACKAGE_NAME ringside-server)
    set(CPACK_PACKAGE_DESCRIPTION_SUMMARY "says who took the CPU, in a terminal and for Prometheus")
    set(CPACK_DEBIAN_PACKAGE_DEPENDS libpfm4)
    set(CPACK_DEBIAN_PACKAGE_RECOMMENDS "libdrm-common, pci.ids")
    set(CPACK_DEBIAN_PACKAGE_CONFLICTS ringside)
endif()
include(CPack)
