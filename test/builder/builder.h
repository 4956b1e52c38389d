/*
 * Writes an OTF2 archive from a script with exact times, in nanoseconds:
 *
 *     rank 0; 0-100 main { 50-52 MPI_Send send to=1 tag=7 }
 *     rank 1; 0-100 main { 10-55 MPI_Recv recv from=0 tag=7 }
 *
 * Statements end with ";" or a line break.
 *
 *     rank R [thread=T] [node=N]             what follows happens on that location,
 *            [skew=NS] [drift=PPM]           whose clock is ahead by skew and gains by drift
 *            [program=NAME]                  and whose process runs that program
 *     rank R stream=S [device=D] [skew=NS]   likewise, a stream of the rank's, after its threads
 *     counters NAME...                       what the action "count" gives values for
 *     comm ID R... [/ R...]                  a communicator, with a second side or no members at all; 0 is the world
 *     limit NAME VALUE...                    the property tracerec::NAME of that rank, or of its node
 *     clock TICKS                            ticks per second, in which all times then are
 *     FROM-TO NAME ACTION, ... [{ ... }]     a call; "FROM-" is never left; "main@3>f@9>MPI_Send" is a calling context
 *     FROM-TO copy to|from [bytes=N]         on a stream, a copy to or from its device
 *     FROM-TO gap [ACTION, ...] [then ACTION, ...] { STAY; ... }
 *                                            a gap, with events at its start and its end; its stays lie end to end
 *         STAY: NS CONTEXT [visits=N] [kind=METRIC] [edge=N] [METRIC=AMOUNT ...] [, ACTION ...]; "-" is no context
 *     TIME ACTION, ...                       events outside the enter or leave of a call
 *
 * An action is a word from *actions.c with key=value arguments. It happens at its call's enter or leave, as in a real
 * trace, unless at=TIME says otherwise. A name's prefix gives its paradigm; see definitions.c.
 */
#pragma once

/* Writes FOLDER/trace.otf2. A mistake in the script ends the program. */
void build_trace(const char *folder, const char *script);
