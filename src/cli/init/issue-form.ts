/** GitHub turns each field into a heading with its label, so the labels are those that issues are read by. */
export const ISSUE_FORM = `# This form applies no label: anyone can fill it in, and labelling an issue is how a maintainer approves it.
name: Task for an agent
description: A small change, with criteria that a script can check.
body:
  - type: textarea
    id: task
    attributes:
      label: What should change
      description: What happens now, what should happen instead, and where to look.
    validations:
      required: true
  - type: textarea
    id: criteria
    attributes:
      label: Acceptance criteria
      description: A list, with one thing that can be seen to be true or false in each item.
      placeholder: |
        - The total of two items at 3.00 each is 6.00
        - An empty cart shows "Your cart is empty"
    validations:
      required: true
  - type: textarea
    id: out-of-scope
    attributes:
      label: Out of scope
      description: What should be left alone.
  - type: input
    id: blocked-by
    attributes:
      label: Blocked by
      description: Issues that must be closed first.
      placeholder: "#12, #15"
`;
