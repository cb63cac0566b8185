"""One adapter for each library that QA-GPT watches: the only code that touches its private names.

An HTTP client is wrapped where the reply is already decrypted, so watching and proof work over TLS, and for
an address that is written into the test.
"""
