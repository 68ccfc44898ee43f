description: Both task types against the MCP project's example server

defaults:
  timeout: 300

servers:
  everything:
    type: stdio
    command: node
    args: [node_modules/@modelcontextprotocol/server-everything/dist/index.js, stdio]

evaluators:
  sum:
    regex: '\b6912\b'

scenarios:
  - name: Tools
    tasks:
      - name: echo
        server: everything
        tool: echo
        arguments: { message: hello }
        evaluate: { expected: "Echo: hello" }

      - name: bad arguments
        server: everything
        tool: get-sum
        arguments: { a: one, b: 2 }
        evaluate: { expect_error: true, regex: "(?i)invalid" }

  - name: Model
    tasks:
      - name: sum
        server: everything
        tags: [agents]
        prompt: Add 1234 and 5678 with the get-sum tool, and tell me the result.
        evaluate: sum
        scripted:
          calls: { tool: get-sum, arguments: { a: 1234, b: 5678 } }

      - name: conversation
        server: everything
        prompt: |
          Send the word marigold through the echo tool.
          ---PROMPT---
          Now add 1234 and 5678 with the get-sum tool.
        evaluate: sum
        scripted:
          - calls: { tool: echo, arguments: { message: marigold } }
          - calls: { tool: get-sum, arguments: { a: 1234, b: 5678 } }
