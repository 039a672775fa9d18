# A schedule of any shop as a graph: precedence arcs, and a sequence on each machine and worker.
#
# Nodes are the operations, then one for each machine and each worker, and last `nobody`. A
# resource's node closes its sequence into a ring, and ends when the resource is first free. An
# operation with no machine or no worker has `nobody` on both sides there.

cimport cython
from libc.stdint cimport int32_t, int64_t, uint8_t

from heurion.problems.shop._costs cimport Costs
from heurion.problems.shop._precedence cimport Arcs
from heurion.problems.shop._timing cimport NONE, Timing, tick_t

cdef enum:  # an operation's two sides, which index the pairs in a node
    MACHINE, WORKER


cdef struct Node:
    tick_t start
    tick_t end[2]      # when it frees its machine, which is its end, and its worker
    tick_t job_ready   # when its releases and predecessors allow it to start
    tick_t ready       # when its machine and its worker do so too
    tick_t setup       # between it and the operation before it on its machine
    tick_t duration
    tick_t earliest
    tick_t lag         # after `predecessor`
    tick_t job_limit   # the latest end that its deadline and its successors allow
    tick_t limit       # the latest end that all arcs allow
    tick_t latest      # the latest start that goes with that
    int32_t previous[2]
    int32_t next[2]
    int32_t resource[2]  # the nodes of its machine and its worker
    int32_t predecessor  # its first, or `nobody`
    int32_t other_predecessors  # how many it has besides
    int32_t option
    int32_t worker
    int32_t family
    int32_t rank  # its place in `order`; -1 if it is no operation


cdef struct Move:
    int32_t op
    int32_t option
    int32_t worker
    int32_t previous[2]  # the nodes that it will follow
    int32_t next[2]      # and precede
    tick_t end           # an estimate of its new end
    double side_costs    # what it adds to the costs of setups and changes


@cython.final
cdef class Network:
    cdef object shop
    cdef Timing timing
    cdef Costs costs
    cdef Arcs predecessors, successors
    cdef int32_t operations, machines, nobody
    cdef bint has_setups, has_side_costs
    cdef const int32_t[::1] first_option, option_machine, job, pinned
    cdef const int32_t[::1] first_final, finals  # by job, the operations that could end it
    cdef const tick_t[::1] pin
    cdef const tick_t[:, :, ::1] setups

    cdef Node[::1] nodes
    cdef int32_t[::1] order  # the operations in a topological order
    cdef bint knows_latest  # whether the latest starts are up to date
    cdef int32_t[::1] last_of_job  # the operation that ends each job
    cdef tick_t makespan, max_lateness
    cdef double side_costs
    cdef double overrun  # by how much it misses pins and calendars; 0 if it is feasible
    cdef double cost  # with the penalty for that

    cdef int32_t[::1] displaced
    cdef uint8_t[::1] marked

    # Makes a move, which must pass `is_acyclic`, and updates all times and the cost.
    cdef void apply(self, const Move* move) noexcept nogil
    # Takes an operation out of both its sequences. Its own links stay as they are.
    cdef void unlink(self, int32_t op) noexcept nogil
    # Puts an operation between the neighbours that its own links name.
    cdef void relink(self, int32_t op) noexcept nogil
    # Gives an operation that is in no sequence an option and a worker.
    cdef void assign(self, int32_t op, int32_t option, int32_t worker) noexcept nogil
    # Repairs the order after `op` has moved, and returns the first rank that may have new times.
    cdef int32_t reorder(self, int32_t op) noexcept nogil
    # Recomputes starts and ends from this rank on, and then the cost.
    cdef void update(self, int32_t first_rank) noexcept nogil
    # Computes the latest starts with which each job ends by its deadline.
    cdef void update_latest(self, const tick_t[::1] deadline) noexcept nogil
    # False if the move might close a cycle.
    cdef bint is_acyclic(self, const Move* move) noexcept nogil
    # Nudges the order towards that of the starts, in linear time.
    cdef void tidy(self) noexcept nogil

    cdef inline tick_t setup(self, int32_t machine, int32_t first, int32_t second) noexcept nogil:
        """The setup between two nodes on the machine with this node."""
        if not self.has_setups or machine == self.nobody or second >= self.operations:
            return 0
        return self.setups[
            machine - self.operations, self.nodes[first].family, self.nodes[second].family
        ]

    cdef inline tick_t set_up(self, int32_t machine, tick_t free, tick_t setup) noexcept nogil:
        """When the machine with this node has finished a setup."""
        return self.timing.set_up(machine - self.operations, free, setup) if setup else free

    cdef inline tick_t set_up_for(
        self, int32_t machine, tick_t free, int32_t first, int32_t second
    ) noexcept nogil:
        """When that machine is set up for `second`, if `first` leaves it at `free`."""
        return self.set_up(machine, free, self.setup(machine, first, second))

    cdef inline int32_t first_arc(self, int32_t op) noexcept nogil:
        """Where the arcs that lead to an operation begin in `predecessors`."""
        return self.predecessors.first[op]

    cdef inline int32_t machine_node(self, int32_t option) noexcept nogil:
        """The node of an option's machine."""
        cdef int32_t machine = self.option_machine[option]
        return self.nobody if machine == NONE else self.operations + machine

    cdef inline int32_t worker_node(self, int32_t worker) noexcept nogil:
        """The node of a worker."""
        return self.nobody if worker == NONE else self.operations + self.machines + worker

    cdef inline double link_cost(
        self, int32_t machine, int32_t first, int32_t second
    ) noexcept nogil:
        """What it costs that two nodes follow each other on the machine with this node."""
        if second >= self.operations:
            return 0
        return self.costs.of_link(
            machine - self.operations,
            first if first < self.operations else NONE,
            second,
            self.setup(machine, first, second),
        )

    cdef inline double place_cost(
        self, int32_t op, int32_t option, int32_t worker, int32_t before, int32_t after
    ) noexcept nogil:
        """What an operation adds to the side costs if it comes between these two nodes."""
        if not self.has_side_costs:
            return 0
        cdef int32_t machine = self.machine_node(option)
        cdef double cost = self.costs.of_choice(op, self.option_machine[option], worker)
        if machine == self.nobody:
            return cost
        cost += self.link_cost(machine, before, op) + self.link_cost(machine, op, after)
        return cost - self.link_cost(machine, before, after)

    cdef inline double side_costs_of(self, const Move* move) noexcept nogil:
        """What a move adds to the costs of setups and changes."""
        cdef const Node* node = &self.nodes[move.op]
        return self.place_cost(
            move.op, move.option, move.worker, move.previous[MACHINE], move.next[MACHINE]
        ) - self.place_cost(
            move.op, node.option, node.worker, node.previous[MACHINE], node.next[MACHINE]
        )

    cdef inline bint may_reach(self, int32_t source, int32_t target) noexcept nogil:
        """False only if no path joins these nodes: one would order their ranks and their times."""
        cdef const Node* first = &self.nodes[source]
        cdef const Node* last = &self.nodes[target]
        if first.rank < 0 or first.rank > last.rank:
            return False
        if source == target:
            return True
        cdef tick_t attended = first.duration - self.timing.unattended[first.option]
        if self.knows_latest and first.latest + attended > last.latest:
            return False
        return first.end[WORKER] <= last.start
