name: Wrong verdict
description: A state, grade, flag, finding or change in the index is mistaken
title: "Wrong verdict: "
body:
  - type: markdown
    attributes:
      value: |
        This issue is public: paste no credential, and no URL that holds one.
        To take a server out of an index, see that index's bot page, at `/trust/bot/`.
  - type: input
    id: report
    attributes:
      label: The report's address, or the endpoint's URL
    validations:
      required: true
  - type: input
    id: hash
    attributes:
      label: For a flag, the hash of its definition
  - type: dropdown
    id: part
    attributes:
      label: What is wrong
      multiple: true
      options: [The state, A deduction, A flag, A finding, A change or its severity, A fault in an agent card]
    validations:
      required: true
  - type: textarea
    id: expected
    attributes:
      label: What it should say, and why
      description: For a flag, say what the marked words are for.
    validations:
      required: true
  - type: textarea
    id: evidence
    attributes:
      label: The JSON report
      description: Attach the file from "Download the JSON report". The next probe replaces the one on the site.
