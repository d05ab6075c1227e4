# Each entry excuses one check, as SCENARIO:CHECK, so the scenario's other checks must still pass.
server:
  # Each calls a tool of the suite's own, named test_*.
  - elicitation-sep1034-defaults:elicitation-sep1034-general
  - elicitation-sep1330-enums:elicitation-sep1330-general
  - tools-call-audio:tools-call-audio
  - tools-call-elicitation:tools-call-elicitation
  - tools-call-embedded-resource:tools-call-embedded-resource
  - tools-call-error:tools-call-error
  - tools-call-image:tools-call-image
  - tools-call-mixed-content:tools-call-mixed-content
  - tools-call-sampling:tools-call-sampling
  - tools-call-simple-text:tools-call-simple-text
  - tools-call-with-logging:tools-call-with-logging
  - tools-call-with-progress:tools-call-with-progress

  # Each gets a prompt of the suite's own, named test_*.
  - prompts-get-embedded-resource:prompts-get-embedded-resource
  - prompts-get-simple:prompts-get-simple
  - prompts-get-with-args:prompts-get-with-args
  - prompts-get-with-image:prompts-get-with-image

  # Each reads a resource of the suite's own, under test://.
  - resources-read-binary:resources-read-binary
  - resources-read-text:resources-read-text
  - resources-templates-read:resources-templates-read

  # Subscribing to a resource is optional, and Assay does not declare it.
  - resources-subscribe:resources-subscribe
  - resources-unsubscribe:resources-unsubscribe
