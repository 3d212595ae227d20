add_test(NAME cli COMMAND ${programs}/cli_test.sh $<TARGET_FILE:zlane-cli>)
