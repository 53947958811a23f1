namespace DuskMsg.Netcode
{
    using System.Collections.Generic;

    /// <summary>What an update does to an entity.</summary>
    internal enum StepEffect
    {
        Enter,
        Change,
        Leave,
        Destroy,
    }

    /// <summary>One operation, checked and ready.</summary>
    internal readonly struct UpdateStep
    {
        public UpdateStep(StepEffect effect, Remote entity, int slot = -1, CellRow? row = null)
        {
            Effect = effect;
            Entity = entity;
            Slot = slot;
            Row = row;
        }

        public StepEffect Effect { get; }

        public Remote Entity { get; }

        /// <summary>-1 for an entity that an earlier stream has left behind.</summary>
        public int Slot { get; }

        /// <summary>Only of a change: the new state until the step is applied, and from then on the old one.</summary>
        public CellRow? Row { get; }
    }

    /// <summary>Reads an update's operations and works out what each does.</summary>
    /// <remarks>It changes no entity, so that a malformed update is refused whole.</remarks>
    internal sealed class UpdatePlanner
    {
        private readonly View?[] _views;
        private readonly Dictionary<long, Remote> _entities;
        private readonly List<UpdateStep> _steps;
        private readonly HashSet<long> _created = new();
        private readonly List<int> _createdCells = new();

        // The kind and selection of the last change.
        private readonly List<int> _changedCells = new();
        private View? _changedView;

        /// <summary>Makes one that reads a mirror's views, by kind, and its entities, and adds to its steps.</summary>
        public UpdatePlanner(View?[] views, Dictionary<long, Remote> entities, List<UpdateStep> steps)
        {
            _views = views;
            _entities = entities;
            _steps = steps;
        }

        /// <summary>Each code is as many ones as its value, and then a zero, which the last doesn't need.</summary>
        private enum Operation
        {
            ChangeSameFields,
            ChangeSameKind,
            Create,
            Change,
            Leave,
            Destroy,
        }

        public void Plan(ref Parser parser, UpdateFeed feed, UpdateHeader header)
        {
            _created.Clear();
            _changedView = null;
            int? next = header.FirstSlot;
            while (next is int slot)
            {
                Operation operation = ReadOperation(ref parser);
                if (operation == Operation.Create)
                {
                    Create(ref parser, feed, slot);
                }
                else if (operation is not (Operation.Leave or Operation.Destroy))
                {
                    Change(ref parser, feed, slot, operation, header.Base);
                }
                else if (feed.Slots.TryGetValue(slot, out Remote? entity)) // an empty slot is that of one whose creation was lost
                {
                    _steps.Add(new UpdateStep(operation == Operation.Leave ? StepEffect.Leave : StepEffect.Destroy, entity, slot));
                }
                next = parser.AtEnd ? null : slot + 1 + parser.ReadSmallUpTo(UpdateHeader.MaxSlots - slot - 2);
            }
        }

        private static Operation ReadOperation(ref Parser parser)
        {
            Operation operation = Operation.ChangeSameFields;
            while (operation < Operation.Destroy && parser.ReadBool())
            {
                operation++;
            }
            return operation;
        }

        private View ReadKind(ref Parser parser)
        {
            int number = parser.ReadSmallUpTo(byte.MaxValue);
            return _views[number] ?? throw new DuskException(ErrorCode.UnknownType, $"the schema has no kind {number}");
        }

        private void Create(ref Parser parser, UpdateFeed feed, int slot)
        {
            long id = StreamId.ReadEntityId(ref parser);
            View view = ReadKind(ref parser);
            CellRow row = view.Rows.Copy(view.Kind.Initial);
            CellCodec.ReadSelection(ref parser, view.Kind, _createdCells);
            foreach (int index in _createdCells)
            {
                row.Cells[index] = CellCodec.ReadValue(ref parser, view.Kind.Cells[index], feed.Strings);
            }

            Remote? known = _entities.GetValueOrDefault(id);
            bool hasSlot = known?.Feed == feed;
            if (known is not null && known.View != view && !hasSlot)
            {
                // It is left from another game, which gave the same id to something else.
                _steps.Add(new UpdateStep(StepEffect.Leave, known));
                known = null;
            }
            bool clashes = feed.Slots.TryGetValue(slot, out Remote? occupant) ? occupant != known || occupant.View != view : hasSlot;
            if (clashes || !_created.Add(id))
            {
                throw new DuskException(ErrorCode.Syntax, $"entity {id} clashes with one that is there");
            }
            _steps.Add(known is null
                ? new UpdateStep(StepEffect.Enter, view.NewEntity(id, row), slot)
                : new UpdateStep(StepEffect.Change, known, slot, row));
        }

        private void Change(ref Parser parser, UpdateFeed feed, int slot, Operation operation, long baseUpdate)
        {
            if (operation == Operation.Change)
            {
                _changedView = ReadKind(ref parser);
            }
            View view = _changedView ?? throw new DuskException(ErrorCode.Syntax, "the first change of an update names no kind");
            if (operation != Operation.ChangeSameFields)
            {
                CellCodec.ReadSelection(ref parser, view.Kind, _changedCells);
            }

            if (!feed.Slots.TryGetValue(slot, out Remote? entity) || entity.View != view || entity.Baselines.Find(baseUpdate).Row is not CellRow baseline)
            {
                throw new DuskException(ErrorCode.Missing, $"slot {slot} has no {view.Kind} to change");
            }
            CellRow row = view.Rows.Copy(baseline.Cells);
            foreach (int index in _changedCells)
            {
                Cell cell = view.Kind.Cells[index];
                row.Cells[index] = cell.Relative
                    ? CellCodec.ReadDifference(ref parser, cell, row.Cells[index])
                    : CellCodec.ReadValue(ref parser, cell, feed.Strings);
            }
            _steps.Add(new UpdateStep(StepEffect.Change, entity, slot, row));
        }
    }
}
