"""How near a whole run comes to requests x latency / concurrency: 2,000 requests of 30 s, 64 at a time, 2 s each.

python benchmarks/concurrency.py
"""

import math

from harness import endpoint, measure, run_command, scratch, write_suite

RECORDINGS, QUESTIONS, CONCURRENCY, LATENCY = 200, 10, 64, 2

if __name__ == "__main__":
    with scratch() as folder, endpoint(LATENCY) as url:
        write_suite(folder, RECORDINGS, 30, QUESTIONS)
        cost = measure(run_command(url, "--concurrency", CONCURRENCY), folder)
    ideal = RECORDINGS * QUESTIONS * LATENCY / CONCURRENCY
    print(f"Ideal: {ideal:.1f} s\nOtoscope: {cost}\nThat is {ideal / cost.seconds:.1%} of the ideal speed")
    least = math.ceil(RECORDINGS * QUESTIONS / CONCURRENCY) * LATENCY
    print(f"Whole rounds of requests take {least} s at least; it reaches {least / cost.seconds:.1%} of that speed")
