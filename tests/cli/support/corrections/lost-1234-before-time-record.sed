# This is CPU 0's first event after the page that was taken out of the trace.
/\[000\] +11\.753532: /i CPU:0 [1234 EVENTS DROPPED]
