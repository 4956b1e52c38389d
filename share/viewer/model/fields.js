/* The types of cube.json's fields; cube.schema.json describes them. */

/**
 * @typedef {{parallel: number, load_balance: number, communication: number, serialisation?: number,
 *     transfer?: number}} Factors
 *
 * @typedef {object} Finding
 * @property {string} kind
 * @property {string} [remedy]
 * @property {string} [memory]
 * @property {string[]} [changes]
 * @property {string} metric
 * @property {number} [callpath]
 * @property {number[]} [callpaths]
 * @property {number} time
 * @property {number} share
 * @property {number} gain
 * @property {number} [uncertainty]
 * @property {number[]} ranks
 * @property {string} text
 * @property {string} advice
 * @property {{kind: string, from: number, until: number}} [trend]
 * @property {{metric: string, from: number, until: number, location: number, callpath?: number,
 *     cause_location?: number}} [worst]
 *
 * @typedef {{operation: string, communicator: string, peer?: number, tag?: number, absence?: number}} BlockedOperation
 * @typedef {{location: number, state: string, callpath?: number, exit_status?: number,
 *     duration?: number, last_event?: number, last_seen?: number, waits: BlockedOperation[]}} Place
 * @typedef {{places: Place[], absences: number[][], deadlocks: {ranks: number[], certain: boolean}[],
 *     duration?: number, snapshot?: boolean}} PostMortem
 *
 * @typedef {{callpath?: number, runs: number, tasks: number, work: number, synchronisation: number, imbalance: number,
 *     limited_parallelism: number, management: number}} ParallelRegion
 * @typedef {{corrected: boolean, violations: number, remaining_violations: number, largest_shift: number,
 *     nodes: {node: string, rank?: number, offset: number, drift: number}[]}} Clocks
 * @typedef {{node: string, rank: number, thread: number, name?: string, kind?: string}} Location
 *
 * @typedef {{name: string, rank: number, number: number, locations: number[], kernels: number, copies: number,
 *     idle: number}} Device
 * @typedef {{callpath: number, callpaths: number[], time: number, share: number, launches: number,
 *     gain?: number}} Kernel
 *
 * @typedef {{name: string, time: number, samples: number, writes: number, patterns: {metric: string, time: number}[],
 *     callpaths: {callpath: number, locations: number[], values: number[]}[]}} DataObject
 * @typedef {{time: number, bytes_read: number, bytes_written: number, calls: number, rate: number}} FileSums
 * @typedef {FileSums & {name: string, ranks: number[], operations: Record<string, {calls: number, time: number}>,
 *     by_callpath?: (FileSums & {callpath: number})[], by_rank?: (FileSums & {rank: number})[]}} FileUse
 *
 * @typedef {{text: string, ranks?: number[]}} RunFact
 * @typedef {{rank: number, peak_memory?: number, memory_course?: {interval: number, bytes: number[]}}} Process
 * @typedef {{name: string, cores?: number[][], numa_domains?: number[][], job_cpus?: number[], cpu_limit?: number,
 *     bindings: {cpus: number[], locations: number[]}[]}} Host
 *
 * @typedef {object} Fields
 * @property {FileUse[]} [files]
 * @property {{samples: number, resolved: number, without_access: number, objects: DataObject[]}} [data]
 * @property {string} [creator]
 * @property {{duration: number, events: number, command?: string, date?: string, hosts?: string[],
 *     programs?: RunFact[], processors?: RunFact[], mpi_libraries?: RunFact[], settings?: RunFact[],
 *     messages?: {matched: number, unmatched_sends: number, unmatched_receives: number}}} [run]
 * @property {string[]} [warnings]
 * @property {string[]} [summary]
 * @property {{name: string, metric: string, time: number, uncertainty?: number}[]} [breakdown]
 * @property {{from: number, until: number, time: number, duration?: number,
 *     totals?: Record<string, number>, outside?: number[]}} [working_phase]
 * @property {Factors & {mpi?: Factors, openmp?: Factors, running?: number}} [efficiency]
 * @property {Device[]} [devices]
 * @property {Factors & {orchestration: number}} [device_efficiency]
 * @property {Kernel[]} [kernels]
 * @property {Finding[]} [findings]
 * @property {string} [verdict]
 * @property {{finding: number, duration: number}[]} [plan]
 * @property {{changes: string[], recorded_duration: number, gain: number, keeps_order: boolean}} [what_if]
 * @property {{share: number, stretches: number[][]}} [estimates]
 * @property {string} [only_region]
 * @property {{from: number, until: number, argument: string}} [during]
 * @property {string[]} [throttled]
 * @property {{callpath: number, callpaths?: number[], time: number, samples: number, gain?: number,
 *     loop?: {callpath: number}}[]} [hotspots]
 * @property {{callpath: number, duration: number, efficiency?: Factors}[]} [annotated_regions]
 * @property {PostMortem} [post_mortem]
 * @property {ParallelRegion[]} [parallel_regions]
 * @property {{name: string, numerator: string, denominator: string, value: number}[]} [ratios]
 * @property {Clocks} [clocks]
 * @property {{id: string, parent: string | null, name: string, unit: string, waiting?: boolean, meaning?: string,
 *     advice?: string, estimated?: boolean, uncertainty?: number}[]} [metrics]
 * @property {{name: string, kind?: string, file?: string, line?: number}[]} [regions]
 * @property {{parent: number | null, region: number, file?: string, line?: number, samples?: number}[]} [callpaths]
 * @property {Location[]} [locations]
 * @property {Process[]} [processes]
 * @property {Host[]} [nodes]
 * @property {{bounds: number[], group_size: number, iterations_per_slice?: number}} [slices]
 * @property {any} [timeline] Typed by its view, like the next two.
 * @property {any} [messages]
 * @property {any} [comparison]
 * @property {any} [scaling]
 */

/**
 * Times are packed as whole nanoseconds.
 * @param {string} unit
 */
export function packedPerUnit(unit) {
    return unit === 's' ? 1e9 : 1;
}

/** A time from fewer samples is uncertain by a fifth or more. */
export const FEW_SAMPLES = 25;
