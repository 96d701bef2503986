; scheme: check
(let ((x 1))
  (lambda x))
