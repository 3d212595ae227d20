// Group operations that every target builds from its prelude. All threads of the group must call them.
#ifndef ZLANE_DIALECT_GROUP_H
#define ZLANE_DIALECT_GROUP_H

SHARED(uint, broadcast_word, 1);

// Thread 0's value. It is also a group_sync_shared(); another must come before the next broadcast.
FN uint group_broadcast(uint value) {
    if (thread_index() == 0) broadcast_word[0] = value;
    group_sync_shared();
    return per_lane(broadcast_word[0]);
}

#endif
